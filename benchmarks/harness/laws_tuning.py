"""Twenty real laws, two from each of ten fields, on which the search may be tuned."""

from benchmarks.harness.law import Law

LAWS = {
    # Chemistry
    "arrhenius-rate": Law.named("4.7e9*exp(-6285.4/T)*c**1.5", "T:290:380; pH:5:9; c:0.02:0.4"),
    "debye-huckel": Law.named(
        "-0.509*z**2*sqrt(I)/(1 + 0.328*a*sqrt(I))", "z:1:3; I:0.001:0.1; a:3:9"
    ),
    # Biology
    "hill-binding": Law.named(
        "1.34*Hb*p**2.7/(7206.0 + p**2.7)", "Hb:90:180; p:10:100; pulse:50:110"
    ),
    "bertalanffy-growth": Law.named("L*(1 - exp(-K*(t + 0.73)))", "L:40:130; K:0.1:0.5; t:1:12"),
    # Medicine
    "body-surface": Law.named("0.007184*W**0.425*H**0.725", "age:18:85; W:45:130; H:145:200"),
    "oral-dose": Law.named(
        "1.153*D/V*(exp(-0.173*t) - exp(-1.3*t))", "D:100:800; V:20:70; t:0.5:12"
    ),
    # Fluids and heat
    "ergun-bed": Law.named(
        "0.0027*u*(1 - e)**2/(d**2*e**3) + 2.1*u**2*(1 - e)/(d*e**3)",
        "u:0.1:0.8; e:0.35:0.55; d:0.002:0.008",
    ),
    "dittus-boelter": Law.named(
        "0.023*Re**0.8*Pr**0.4*k/D", "Re:1e4:1.2e5; Pr:0.7:12; L:1:6; k:0.1:0.7; D:0.01:0.08"
    ),
    # Structures and materials
    "hall-petch": Law.named("70.6 + 0.74/sqrt(d)", "T:280:310; d:5e-6:1e-4; rate:1e-4:1e-3"),
    "damped-resonance": Law.named(
        "F/sqrt((4.2e4 - 12.5*w**2)**2 + (c*w)**2)", "F:100:900; w:20:100; c:200:600"
    ),
    # Electronics
    "shockley-diode": Law.named(
        "2.52e-9*(exp(6623.6*V/T) - 1)", "V:0.05:0.3; T:260:360; light:0:800"
    ),
    "microstrip-impedance": Law.named(
        "87.0/sqrt(e + 1.41)*log(5.98*h/(0.8*w + t))",
        "e:2.2:10; h:2e-4:8e-4; w:1e-4:5e-4; t:1.7e-5:7e-5",
    ),
    # Geoscience
    "archie-saturation": Law.named(
        "sqrt(0.62*Rw/(phi**2.15*Rt))", "Rw:0.02:0.12; depth:900:3200; phi:0.1:0.32; Rt:20:150"
    ),
    "normal-gravity": Law.named(
        "9.780327*(1 + 0.0053024*sin(lat)**2) - 3.086e-6*h", "lat:-1.4:1.4; lon:-3.1:3.1; h:0:4500"
    ),
    # Weather and oceans
    "magnus-vapour": Law.named(
        "0.061094*RH*exp(17.625*T/(T + 243.04))", "T:-20:45; wind:0:15; RH:20:100"
    ),
    "wind-chill": Law.named("13.12 + 0.6215*T + (0.3965*T - 11.37)*v**0.16", "T:-40:8; v:6:70"),
    # Finance and economics
    "loan-payment": Law.named(
        "P*r/(1 - (1 + r)**(-n))", "P:5e4:6e5; r:0.015:0.09; n:5:30; score:550:820"
    ),
    "order-quantity": Law.named("sqrt(8.7*D*S/c)", "D:2e3:6e4; S:20:300; lead:2:30; c:4:90"),
    # Astronomy
    "distance-modulus": Law.named(
        "M + 2.1715*log(d) - 5 + 3.1*E", "M:-6:8; d:50:9000; E:0.01:0.9; ra:0:360"
    ),
    "dark-halo-density": Law.named("rho/(r/a*(1 + r/a)**2)", "rho:2e6:3e7; r:2:60; a:8:30"),
}
