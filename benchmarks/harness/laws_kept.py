"""Twenty real laws kept back for the final figure. Whoever tunes the search must not read on.

They alternate with the tuning laws within each of the same ten fields, and are known by number so
that no report gives them away.
"""

from benchmarks.harness.law import Law

_LAWS = [
    # Chemistry: Raoult's law with Antoine's equation; van der Waals
    Law.named("x*exp(16.3872 - 3885.7/(T - 42.98))", "x:0.1:0.9; stir:100:600; T:290:420"),
    Law.named("0.08314*T/(V - 0.04267) - 3.64/V**2", "T:310:600; V:0.2:1.5"),
    # Biology: metabolic scaling; Haldane's substrate inhibition
    Law.named("0.0139*M**0.75*exp(0.0833*T)", "M:0.05:40; T:5:35; age:1:9"),
    Law.named("0.47*X*S/(18.3 + S + S**2/212.0)", "X:0.2:3; pH:6:8; S:5:400"),
    # Medicine: Cockcroft-Gault clearance; linear-quadratic cell survival
    Law.named("0.85*(140 - age)*W/(72*Cr)", "age:20:90; W:40:110; H:145:185; Cr:0.5:3.5"),
    Law.named("exp(-n*(0.21*d + 0.034*d**2))", "n:1:5; d:0.5:3"),
    # Fluids and heat: Hazen-Williams head loss; Swamee-Jain friction
    Law.named(
        "10.67*L*Q**1.852/(C**1.852*d**4.87)",
        "L:50:900; Q:0.01:0.08; C:90:150; T:278:300; d:0.15:0.35",
    ),
    Law.named("1.325/log(e/3.7 + 5.74/Re**0.9)**2", "e:1e-5:2e-3; Re:5e3:2e5"),
    # Structures and materials: Ramberg-Osgood strain; Rankine-Gordon buckling
    Law.named("s/E + 0.002*(s/y)**5.3", "s:5e7:3e8; E:6e10:2.1e11; y:2.2e8:4e8"),
    Law.named("3.2e8*A/(1 + 1.333e-4*(L/k)**2)", "A:1e-3:8e-3; L:1:6; T:270:310; k:0.02:0.08"),
    # Electronics: a transistor in saturation; the Steinhart-Hart thermistor
    Law.named("1.15e-4*a*(Vg - 0.67)**2*(1 + 0.043*Vd)", "a:2:40; Vg:1:3.3; Vd:2.7:9; f:1e3:1e6"),
    Law.named("1/(1.129e-3 + 2.341e-4*log(R) + 8.775e-8*log(R)**3)", "R:600:9e4; V:1:5"),
    # Geoscience: Athy's compaction, as bulk density; a dipping reflector's travel time
    Law.named("2650.0 - 1620.0*phi*exp(-4.1e-4*z)", "phi:0.35:0.7; age:5:150; z:100:5000"),
    Law.named(
        "sqrt(x**2 + 4*h**2 + 4*h*x*sin(0.017453*dip))/v",
        "x:100:3000; h:400:2500; dip:-30:30; v:1800:4500",
    ),
    # Weather and oceans: the logarithmic wind profile; the dispersion of water waves
    Law.named("u/0.41*log((z - 1.7)/z0)", "u:0.15:0.9; z:8:60; z0:0.05:0.4; p:960:1040"),
    Law.named("sqrt(9.81*k*tanh(k*h))", "k:0.02:0.3; salt:30:38; h:2:25"),
    # Finance and economics: Cobb-Douglas output; a portfolio's volatility
    Law.named("1.01*exp(0.017*t)*K**0.27*L**0.73", "t:0:40; K:2e5:4e6; L:300:5000; tax:0.1:0.4"),
    Law.named("sqrt(0.36*a**2 + 0.16*b**2 + 0.48*r*a*b)", "a:0.08:0.35; b:0.03:0.2; r:-0.5:0.8"),
    # Astronomy: a planet's equilibrium temperature; the expansion rate
    Law.named(
        "0.04822*T*sqrt(R/a)*(1 - A)**0.25", "T:3000:7500; R:0.3:2; e:0:0.1; a:0.05:3; A:0.05:0.7"
    ),
    Law.named("67.7*sqrt(m*(1 + z)**3 + 1 - m)", "m:0.2:0.45; z:0.05:2.5"),
]
LAWS = {f"kept-{number}": law for number, law in enumerate(_LAWS, 1)}
