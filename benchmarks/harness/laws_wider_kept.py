"""Thirty real laws kept back for the final figure. Whoever tunes the search must not read on.

There are three from each of ten fields, eight of which are in no other set. They are known by
number so that no report gives them away.
"""

from benchmarks.harness.law import Law

_LAWS = [
    # Linguistics: Flesch's reading ease; the Zipf-Mandelbrot law; Honoré's richness of vocabulary
    Law.named("206.835 - 1.015*W/S - 84.6*Y/W", "W:900:1200; S:40:100; Y:1450:1900"),
    Law.named("0.137*N/(r + 2.7)**1.07", "N:1e5:2e6; letters:2:12; r:1:200"),
    Law.named("100*log(N)/(1 - once/V)", "N:2000:9000; once:300:550; V:750:1400"),
    # Computer performance: Amdahl's law; a language model's loss; Daly's checkpoint interval
    Law.named("1/(1 - p + p/n)", "p:0.5:0.94; n:2:64; memory:8:256"),
    Law.named("1.69 + 406.4/N**0.34 + 410.7/D**0.28", "N:7e7:1.6e10; D:5e9:5e11"),
    Law.named("sqrt(2*d*M)*(1 + sqrt(d/(2*M))/3 + d/(18*M)) - d", "d:60:1200; M:3600:86400"),
    # Food science: the GAB sorption isotherm; Tinseth's bitterness; Plank's freezing time
    Law.named("9.72*m*a/((1 - 0.81*a)*(1 + 8.91*a))", "m:0.04:0.12; a:0.1:0.88"),
    Law.named(
        "397.6*a*m/V*1.25e-4**(G - 1)*(1 - exp(-0.04*t))",
        "a:0.03:0.15; m:15:90; V:18:40; pH:5:5.6; G:1.03:1.09; t:5:90",
    ),
    Law.named("2.63e8/(-1.7 - T)*(d/(2*h) + d**2/12.8)", "T:-40:-15; d:0.02:0.15; h:15:120"),
    # Fire safety: Heskestad's flame height; Alpert's ceiling jet; the hydrocarbon fire curve
    Law.named("0.235*Q**0.4 - 1.02*D", "Q:500:8000; D:0.4:2; T:5:30"),
    Law.named("T + 5.38*(Q/r)**(2/3)/H", "T:10:30; Q:300:5000; r:2:10; H:3:10"),
    Law.named("20 + 1080*(1 - 0.325*exp(-0.167*t) - 0.675*exp(-2.5*t))", "t:0.1:20"),
    # Ship design: the Denny-Mumford wetted surface; ICORELS squat; the period of roll
    Law.named("L*(1.7*T + C*B)", "L:100:250; T:6:14; speed:10:24; C:0.55:0.85; B:18:40"),
    Law.named(
        "0.2446*V/L**2*v**2/h/sqrt(1 - v**2/(9.81*h))", "V:2e4:7e4; L:170:250; v:2:7.5; h:13:25"
    ),
    Law.named(
        "2*B*(0.373 + 0.023*B/d - 4.3e-4*L)/sqrt(GM)", "B:16:36; d:5:12; L:100:240; GM:0.5:3"
    ),
    # Aviation: drag in level flight; Mach number from a pitot tube; Helmbold's lift
    Law.named("1.47*rho*v**2 + 0.0635*m**2/(rho*v**2)", "rho:0.4:1.1; v:120:230; m:5e4:7.8e4"),
    Law.named("sqrt(5*((q/p + 1)**(2/7) - 1))", "q:2e3:1.8e4; T:215:290; p:2.3e4:9e4"),
    Law.named("0.10966*A*a/(2 + sqrt(4 + A**2*(1 - M**2)))", "A:2:12; a:1:10; M:0.1:0.75"),
    # Mining: Bond's grinding work; the two-product recovery; Kuznetsov's fragment size
    Law.named("10*W*(1/sqrt(P) - 1/sqrt(F))", "W:8:22; P:50:300; F:1500:15000; solids:60:80"),
    Law.named("100*c*(f - t)/(f*(c - t))", "c:18:34; f:0.6:2.5; t:0.04:0.25"),
    Law.named("A*Q**(1/6)/K**0.8*(115/E)**0.633", "A:5:13; Q:40:600; K:0.3:1; E:85:125"),
    # Solar energy: Kasten and Young's air mass; a collector's yield; Faiman's module temperature
    Law.named("1/(cos(0.017453*z) + 0.50572*(96.07995 - z)**(-1.6364))", "z:15:82; azimuth:60:300"),
    Law.named(
        "A*(0.79*G - 3.72*(Tm - Ta) - 0.014*(Tm - Ta)**2)", "A:2:12; G:450:1050; Tm:35:80; Ta:0:30"
    ),
    Law.named("T + G/(25.0 + 6.84*v)", "T:-5:38; G:100:1100; RH:15:95; v:0.3:9"),
    # Sport: Brzycki's greatest lift; Banister's training impulse; Pandolf's cost of carrying a load
    Law.named("w/(1.0278 - 0.0278*n)", "w:30:180; n:2:12; rest:60:300"),
    Law.named(
        "0.64*t*(h - r)/(m - r)*exp(1.92*(h - r)/(m - r))",
        "t:20:120; h:110:170; r:42:72; m:175:205",
    ),
    Law.named(
        "1.5*W + 2*(W + L)*(L/W)**2 + (W + L)*(1.5*v**2 + 0.35*v*G)",
        "W:55:100; L:5:45; v:0.7:1.8; G:0:12",
    ),
    # Audio: Woodworth's delay between the ears; a vented box's tuning; Terhardt's hearing threshold
    Law.named("r/343.0*(a + sin(a))", "r:0.07:0.1; a:-1.25:1.25"),
    Law.named("48.38*d/sqrt(V*(L + 0.732*d))", "d:0.04:0.12; V:0.015:0.12; L:0.05:0.3"),
    Law.named("3.64*f**(-0.8) - 6.5*exp(-0.6*(f - 3.3)**2) + 0.001*f**4", "f:0.1:14"),
]
LAWS = {f"wider-kept-{number}": law for number, law in enumerate(_LAWS, 1)}
