// Draws the figures that the service describes, in the page's own colours.

import { go } from "./live.js";
import { toast } from "./toast.js";

const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false };
const PAPER_FONT = { family: "Helvetica, Arial, sans-serif", size: 14, color: "--ink" };
const drawn = new WeakMap();
let loading;

const resizing = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.isConnected) return drawPlots();
    resizing.unobserve(target);
    Plotly.purge(target);
  }
});

// Plotly is large, so only a page with a plot loads it, and after its text.
function plotly() {
  loading ??= new Promise((onload, onerror) => {
    const script = Object.assign(document.createElement("script"), { onload, onerror });
    script.src = document.body.dataset.plotly;
    document.head.append(script);
  });
  return loading;
}

export async function drawPlots() {
  for (const plot of document.querySelectorAll(".plot")) {
    try {
      await plotly();
    } catch {
      loading = null;
      return toast("The plots could not be loaded.");
    }
    await new Promise((wake) => setTimeout(wake)); // Keys and clicks get a turn between plots.
    if (plot.isConnected) await draw(plot);
  }
}

async function draw(plot) {
  const { color, fontFamily } = getComputedStyle(plot);
  const look = [plot.clientWidth, color, plot.dataset.figure].join();
  if (drawn.get(plot) === look) return;
  const isNew = !drawn.has(plot);
  drawn.set(plot, look);
  const figure = styled(plot, { family: fontFamily, size: 12, color: "--muted" }, "inherit");
  await Plotly.react(plot, figure.data, { width: plot.clientWidth, ...figure.layout }, CONFIG);
  if (!isNew) return;
  resizing.observe(plot);
  plot.on("plotly_click", ({ points: [{ customdata }] }) => {
    if (!customdata?.model) return;
    const address = new URL(location);
    address.searchParams.set("model", customdata.model);
    address.hash = "";
    go(address);
  });
}

// For a paper: vector, dark on white, and the same size whatever the window.
export async function imageOf(plot) {
  await plotly();
  const { data, layout } = styled(plot, PAPER_FONT, "light");
  const size = { width: plot.closest(".broad") ? 960 : 640, height: layout.height + 60 };
  return Plotly.toImage(
    { data, layout: { ...layout, paper_bgcolor: "white" } },
    { format: "svg", ...size },
  );
}

function styled(plot, font, scheme) {
  const { data, layout } = JSON.parse(plot.dataset.figure);
  const axis = {
    automargin: true,
    exponentformat: "power",
    fixedrange: matchMedia("(pointer: coarse)").matches, // A finger must be able to scroll past.
    gridcolor: "--grid",
    linecolor: "--edge",
    minexponent: 3,
    showline: true,
    tickcolor: "--edge",
    ticklen: 4,
    ticks: "outside",
    ticklabelstandoff: 3,
    title: { standoff: 10, font: { size: font.size + 1 } },
    zeroline: false,
  };
  const template = {
    layout: {
      font,
      hoverlabel: { bgcolor: "--surface", bordercolor: "--edge", font: { ...font, color: "--ink" } },
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", tracegroupgap: 0 },
      margin: { l: 8, r: 16, t: 8, b: 8 },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      xaxis: axis,
      yaxis: axis,
    },
  };
  const usual = { template, height: 290, showlegend: false, hovermode: "closest", uirevision: 1 };
  return coloured({ data, layout: { ...usual, ...layout } }, scheme);
}

// The same, with each colour's variable replaced by its value.
function coloured(figure, scheme) {
  const probe = document.body.appendChild(document.createElement("span"));
  probe.style.colorScheme = scheme;
  const result = JSON.parse(JSON.stringify(figure), (key, value) => {
    if (!key.endsWith("color") || !value.startsWith("--")) return value;
    probe.style.color = `var(${value})`;
    return getComputedStyle(probe).color;
  });
  probe.remove();
  return result;
}
