"""Forty real laws, four from each of ten further fields, on which the search may be tuned."""

from benchmarks.harness.law import Law

LAWS = {
    # Psychophysics and learning
    "fitts-pointing": Law.named("0.23 + 0.2395*log(D/W + 1)", "D:40:900; angle:0:360; W:8:120"),
    "wickelgren-forgetting": Law.named(
        "m*(1 + 0.52*t)**(-0.31)*exp(-0.0042*t)", "m:0.5:1; t:1:240"
    ),
    "weibull-detection": Law.named(
        "0.98 - 0.48*exp(-(c/a)**3.5)", "c:0.004:0.04; a:0.015:0.035; trial:1:400"
    ),
    "prospect-value": Law.named(
        "x**0.88*p**0.61/(p**0.61 + (1 - p)**0.61)**1.6393", "x:10:400; p:0.02:0.88"
    ),
    # Queueing and traffic
    "link-travel-time": Law.named("t*(1 + 0.15*(v/c)**4)", "t:2:15; v:400:2600; c:1500:2400"),
    "kingman-wait": Law.named(
        "u/(1 - u)*(a**2 + s**2)/2*t", "u:0.3:0.9; a:0.4:1.6; s:0.2:1.5; t:2:20"
    ),
    "webster-cycle": Law.named(
        "(1.5*L + 5)/(1 - y - z)", "L:6:18; y:0.15:0.45; width:6:15; z:0.1:0.38"
    ),
    "intelligent-driver": Law.named(
        "0.73*(1 - (v/33.3)**4 - ((2 + 1.6*v + v*dv/2.208)/s)**2)", "v:5:32; dv:-2:3; s:30:120"
    ),
    # Information theory and networks
    "shannon-capacity": Law.named("1.4427*B*log(1 + P/(4.0e-21*B))", "B:1e6:4e7; P:1e-13:5e-12"),
    "binary-channel": Law.named(
        "R*(1 + 1.4427*(p*log(p) + (1 - p)*log(1 - p)))", "R:1e4:1e5; p:0.005:0.3"
    ),
    "mathis-throughput": Law.named(
        "9.798*S/(T*sqrt(p))", "S:536:1460; hops:3:20; T:0.02:0.25; p:5e-4:0.02"
    ),
    "hata-path-loss": Law.named(
        "69.55 + 11.361*log(f) - 6.002*log(h) + (19.5 - 1.2354*log(h))*log(d)",
        "f:150:1500; h:30:200; d:1:20",
    ),
    # Reliability and actuarial science
    "makeham-mortality": Law.named("2.2e-4 + 2.7e-6*1.124**age", "age:20:90; sum:1e4:5e5"),
    "weibull-hazard": Law.named("b/s*(t/s)**(b - 1)", "t:200:9000; s:4000:15000; b:0.8:3.2"),
    "redundant-units": Law.named("1 - (1 - exp(-r*t))**n", "r:2e-5:2e-4; t:1000:20000; n:2:5"),
    "lundberg-ruin": Law.named(
        "exp(-k*u/((1 + k)*m))/(1 + k)", "k:0.05:0.4; u:2e3:4e4; claims:20:300; m:1500:6000"
    ),
    # Forestry and agronomy
    "naslund-height": Law.named("1.3 + d**2/(1.62 + 0.171*d)**2", "d:5:55; slope:0:30"),
    "doyle-log-rule": Law.named("(D - 4)**2*L/16", "D:10:36; L:8:20"),
    "hargreaves-evaporation": Law.named(
        "9.384e-4*Ra*((hi + lo)/2 + 17.8)*sqrt(hi - lo)", "Ra:15:42; hi:22:38; lo:5:18"
    ),
    "soil-loss": Law.named(
        "R*K*sqrt(L/22.13)*(65.41*sin(a)**2 + 4.56*sin(a) + 0.065)",
        "R:500:5000; K:0.01:0.06; L:15:150; a:0.05:0.3",
    ),
    # Sport
    "riegel-race-time": Law.named("t*(b/a)**1.06", "t:25:60; a:7:10; age:18:65; b:12:42.2"),
    "elo-expectation": Law.named("1/(1 + 10**((b - a)/400))", "a:1400:2200; b:1400:2200"),
    "sinclair-total": Law.named("W*exp(0.32642*log(m/175.508)**2)", "W:180:420; m:55:150"),
    "cycling-power": Law.named(
        "v*(0.6277*A*(v + w)**2 + 10.05*m*(g + 0.0042))",
        "v:5:13; A:0.22:0.45; w:-3:4; cadence:70:105; m:62:100; g:0:0.06",
    ),
    # Photography and colour
    "exposure-value": Law.named(
        "1.4427*log(100*N**2/(t*S))", "N:1.4:16; t:0.001:0.1; f:24:200; S:100:3200"
    ),
    "near-focus-limit": Law.named(
        "s*f**2/(f**2 + 0.029*N*(s - f))", "s:800:10000; f:24:135; N:1.8:16"
    ),
    "cielab-red-green": Law.named(
        "500*((X/95.047)**(1/3) - (Y/100)**(1/3))", "X:8:80; Y:8:85; Z:5:95"
    ),
    "perceptual-quantiser": Law.named(
        "((0.8359375 + 4.3464*L**0.1593)/(1 + 4.3086*L**0.1593))**78.84375", "L:1:4000"
    ),
    # Audio and music
    "tempered-pitch": Law.named("A*2**((n - 69)/12)", "A:415:446; n:36:96; velocity:20:127"),
    "eyring-reverberation": Law.named(
        "0.161*V/(0.0096*V - S*log(1 - a))", "V:800:4000; S:1300:2400; a:0.08:0.5"
    ),
    "bark-scale": Law.named("13*atan(7.6e-4*f) + 3.5*atan((f/7500)**2)", "f:50:15000"),
    "piano-partial": Law.named("n*f*sqrt(1 + B*n**2)", "n:1:20; f:110:520; B:1e-4:1.5e-3"),
    # Machining
    "taylor-tool-life": Law.named(
        "4.6e9/(v**4*f**1.7*d**0.6)", "v:140:280; f:0.15:0.45; d:1:4; coolant:4:12"
    ),
    "kienzle-force": Law.named("2110.0*d*f**0.83/sin(k)**0.17", "d:0.5:5; f:0.08:0.6; k:0.5:1.57"),
    "shear-angle": Law.named("atan(r*cos(a)/(1 - r*sin(a)))", "r:0.2:0.7; a:-0.15:0.4"),
    "brammertz-roughness": Law.named(
        "125*f**2/r + 500*h*(1 + r*h/f**2)", "f:0.05:0.3; r:0.4:1.6; h:0.002:0.012"
    ),
    # Geodesy and navigation
    "great-circle": Law.named(
        "6371.0*acos(sin(a)*sin(b) + cos(a)*cos(b)*cos(d))", "a:-1.1:1.1; b:-1.1:1.1; d:0.1:2.6"
    ),
    "mercator-northing": Law.named(
        "6378137.0*log(tan(pi/4 + lat/2))", "lat:-1.2:1.2; lon:-3.1:3.1"
    ),
    "radar-horizon": Law.named("2.23*(sqrt(a) + sqrt(h))", "a:4:50; h:2:120"),
    "bennett-refraction": Law.named(
        "0.2802*P/(273 + T)/tan(0.017453*(h + 7.31/(h + 4.4)))", "h:2:45; P:970:1040; T:-10:35"
    ),
}
