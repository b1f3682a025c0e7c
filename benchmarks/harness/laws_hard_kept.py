"""Seventy real laws, chosen to be hard, that are kept back for the final figure."""

from benchmarks.harness.law import Law

LAWS = {
    # Physical chemistry: Flory-Huggins mixing; Toth's isotherm; Einstein's heat capacity;
    # the Birch-Murnaghan pressure; the product of two reactions in series
    "more-kept-1": Law.named(
        "8.314*T*(f/N*log(f) + (1 - f)*(log(1 - f) + 0.45*f))", "T:280:420; f:0.05:0.85; N:2:30"
    ),
    "more-kept-2": Law.named(
        "5.6*b*p/(1 + (b*p)**t)**(1/t)", "b:0.2:3; p:0.1:12; t:0.4:0.9; flow:10:100"
    ),
    "more-kept-3": Law.named("24.94*(E/T)**2*exp(E/T)/(exp(E/T) - 1)**2", "E:200:1300; T:100:600"),
    "more-kept-4": Law.named(
        "1.5*K*((11.24/V)**2.3333 - (11.24/V)**1.6667)", "K:140:180; V:7.5:11"
    ),
    "more-kept-5": Law.named(
        "c*(1 + (a*exp(-b*t) - b*exp(-a*t))/(b - a))", "c:0.2:2; a:0.3:1.2; b:0.02:0.16; t:1:30"
    ),
    # Heat transfer: a crossflow exchanger; Gnielinski; radiation between grey cylinders;
    # Hausen's entry length; a buried pipe
    "more-kept-6": Law.named("1 - exp(N**0.22/C*(exp(-C*N**0.78) - 1))", "N:0.3:5; C:0.15:1"),
    "more-kept-7": Law.named(
        "f/8*(Re - 1000)*Pr/(1 + 12.7*sqrt(f/8)*(Pr**(2/3) - 1))",
        "f:0.018:0.04; Re:4e3:1e5; Pr:0.7:12",
    ),
    "more-kept-8": Law.named(
        "5.67e-8*(T**4 - U**4)/(1/a + r*(1 - b)/b)",
        "T:500:900; U:280:450; a:0.2:0.9; r:0.3:0.9; b:0.15:0.9",
    ),
    "more-kept-9": Law.named(
        "3.66 + 0.0668*Re*Pr/L/(1 + 0.04*(Re*Pr/L)**(2/3))",
        "Re:200:2100; Pr:0.7:12; L:20:150; T:290:350",
    ),
    "more-kept-10": Law.named(
        "2*pi*k*dT/log(2*z/D + sqrt((2*z/D)**2 - 1))",
        "k:0.5:2.2; dT:30:110; z:0.6:2.2; D:0.1:0.6; flow:1:20",
    ),
    # Fluids and gas dynamics: exhaust velocity; Fanno flow; an oblique shock;
    # Buckingham-Reiner flow; Manning's trapezoidal channel
    "more-kept-11": Law.named(
        "sqrt(16629.0*g/(g - 1)*T/M*(1 - r**((g - 1)/g)))",
        "g:1.15:1.35; T:2400:3600; M:12:28; r:0.002:0.05",
    ),
    "more-kept-12": Law.named(
        "0.7143/M**2 - 0.7143 + 0.8571*log(6/(1 + 5/M**2))", "M:0.6:3; D:0.02:0.2"
    ),
    "more-kept-13": Law.named(
        "atan(2/tan(b)*((M*sin(b))**2 - 1)/(M**2*(1.4 + cos(2*b)) + 2))", "b:0.55:1.45; M:2:5"
    ),
    "more-kept-14": Law.named(
        "2.454e-6*G/mu*(1 - 53.33*y/G + 853333.0*(y/G)**4)", "G:1000:5000; mu:0.02:0.08; y:3:22"
    ),
    "more-kept-15": Law.named(
        "45.45*sqrt(S)*(y*(b + 2*y))**1.6667/(b + 4.472*y)**0.6667", "S:3e-4:4e-3; y:0.5:3; b:2:10"
    ),
    # Hydrology and soil: Budyko's curve; Hooghoudt's drains; Dupuit's well;
    # rainfall intensity, duration and frequency; Horton's cumulative infiltration
    "more-kept-16": Law.named(
        "sqrt(P*E*tanh(P/E)*(1 - exp(-E/P)))", "P:300:2000; E:600:1800; area:50:5000"
    ),
    "more-kept-17": Law.named(
        "sqrt(4*K*h*(2*D/(1 + 0.0637*D*log(D/0.3)) + h)/q)",
        "K:0.2:2; h:0.4:1.2; D:1:6; q:0.003:0.012",
    ),
    "more-kept-18": Law.named(
        "sqrt(H**2 - Q/(pi*K)*log(300.0/r))", "H:22:32; Q:300:1500; K:12:40; r:1:100"
    ),
    "more-kept-19": Law.named(
        "(28.3 + 21.6*log(T))/(d/60 + 0.19)**0.77", "T:2:100; d:5:180; elevation:0:900"
    ),
    "more-kept-20": Law.named(
        "c*t + (f - c)/k*(1 - exp(-k*t))", "c:4:20; t:0.1:4; f:50:130; k:1:5"
    ),
    # Ground and structures: Rankine's sloping backfill; stress under a circular load;
    # Barton's rock joint; consolidation settlement; Mander's confined concrete
    "more-kept-21": Law.named(
        "2*cos(b)/(1 + sqrt(1 - (cos(f)/cos(b))**2)) - cos(b)", "b:0:0.4; f:0.5:0.75"
    ),
    "more-kept-22": Law.named(
        "q*(1 - 1/(1 + (a/z)**2)**1.5)", "q:50:400; a:0.5:4; z:0.5:8; E:10:80"
    ),
    "more-kept-23": Law.named(
        "s*tan(0.017453*(f + 0.4343*J*log(C/s)))", "s:0.3:4; f:25:35; J:2:15; C:30:150"
    ),
    "more-kept-24": Law.named(
        "0.003909*(w - 10)*H/(1 + e)*log((s + q)/s)",
        "w:30:80; H:2:10; e:0.7:1.8; s:40:200; q:20:200",
    ),
    "more-kept-25": Law.named(
        "f*(2.254*sqrt(1 + 7.94*p/f) - 2*p/f - 1.254)", "f:25:55; p:0.5:8; slump:50:180"
    ),
    # Materials and machines: a centre crack's stress intensity; theta-projection creep;
    # a composite ply off its axis; Wahl's spring stress; a Hooke joint
    "more-kept-26": Law.named("s*sqrt(pi*a/cos(pi*a/W))", "s:40:220; a:0.004:0.03; W:0.08:0.16"),
    "more-kept-27": Law.named(
        "a*(1 - exp(-0.011*t)) + 0.0021*(exp(b*t) - 1)",
        "a:0.005:0.02; t:10:1500; b:8e-4:2e-3; d:5:12",
    ),
    "more-kept-28": Law.named(
        "1/(cos(a)**4/E + sin(a)**4/F + 0.05*sin(2*a)**2)", "a:0.1:1.4; E:35:140; F:7:14"
    ),
    "more-kept-29": Law.named(
        "2.546*F*C/d**2*(1 + 0.75/(C - 1) + 0.615/C)", "F:50:500; C:4:12; d:3:6; coils:5:15"
    ),
    "more-kept-30": Law.named(
        "w*cos(b)/(1 - (sin(b)*cos(a))**2)", "w:100:250; b:0.1:0.75; a:0:6.28"
    ),
    # Electronics and radio: an annealed dopant profile; an abrupt junction's width;
    # a Chebyshev filter; a dipole's pattern; a line's input resistance
    "more-kept-31": Law.named(
        "0.3989*Q/sqrt(0.0016 + 1.0e-5*t)*exp(-(x - 0.12)**2/(0.0032 + 2.0e-5*t))",
        "Q:1e4:1e5; t:300:3600; x:0:0.5",
    ),
    "more-kept-32": Law.named(
        "sqrt(1.293e7*(1/A + 1/D)*(0.02585*log(A*D/1.0e20) + V))",
        "A:1e16:2e17; D:2e15:5e16; V:0:5; area:0.01:1",
    ),
    "more-kept-33": Law.named(
        "1/sqrt(1 + (e*cos(4*acos(f/c)))**2)", "e:0.15:0.8; f:20:850; c:1000:1300"
    ),
    "more-kept-34": Law.named(
        "((cos(pi*L*cos(a)) - cos(pi*L))/sin(a))**2", "L:0.4:1.25; a:0.4:2.74; azimuth:0:6.28"
    ),
    "more-kept-35": Law.named(
        "R*(1 + tan(b)**2)/(1 + (R/Z*tan(b))**2)", "R:20:150; b:0.1:1.35; Z:45:80"
    ),
    # Optics: a prism's deviation; an ideal lens's modulation transfer; a Gaussian beam's
    # coupling into a fibre; Kubelka-Munk reflectance; the sag of a conic surface
    "more-kept-36": Law.named(
        "i - A + asin(n*sin(A - asin(sin(i)/n)))", "i:0.6:1.3; A:0.5:0.85; n:1.45:1.65"
    ),
    "more-kept-37": Law.named(
        "0.6366*(acos(f/c) - f/c*sqrt(1 - (f/c)**2))", "f:5:130; c:200:600; focal:24:200"
    ),
    "more-kept-38": Law.named(
        "(10.4*a/(a**2 + 27.04))**2*exp(-2*d**2/(a**2 + 27.04))", "a:2:8; d:0:5"
    ),
    "more-kept-39": Law.named("1 + K/S - sqrt((K/S)**2 + 2*K/S)", "K:0.5:30; S:5:80; gloss:10:90"),
    "more-kept-40": Law.named(
        "r**2/(R + sqrt(R**2 - (1 + k)*r**2))", "r:2:15; R:26:50; k:-2.5:0.3"
    ),
    # Astronomy and spaceflight: the age of a flat universe; the drift of an orbit's node;
    # the true anomaly; the mass within a King cluster; the Allen-Eggers entry speed
    "more-kept-41": Law.named(
        "779.2/H*log(1.5275/(1 + z)**1.5 + sqrt(1 + 2.3333/(1 + z)**3))", "H:60:78; z:0.05:3"
    ),
    "more-kept-42": Law.named(
        "-9.964*(6378.0/(6378.0 + h))**3.5*cos(i)/(1 - e**2)**2",
        "h:1500:5000; i:0.2:1.9; e:0:0.18; mass:100:3000",
    ),
    "more-kept-43": Law.named(
        "2*atan(sqrt((1 + e)/(1 - e))*tan(E/2))", "e:0.02:0.8; E:-2.4:2.4; a:0.5:30"
    ),
    "more-kept-44": Law.named(
        "M*(log(x + sqrt(1 + x**2)) - x/sqrt(1 + x**2))", "M:2e4:3e5; x:0.3:12"
    ),
    "more-kept-45": Law.named(
        "v*exp(-4410.0*exp(-h/7.2)/(B*sin(g)))", "v:6:11; h:15:60; B:200:2000; g:0.1:0.7"
    ),
    # Weather and oceans: equivalent potential temperature; the Ekman spiral; wave growth with
    # fetch; the absorption of sound in sea water; Bolton's temperature of condensation
    "more-kept-46": Law.named(
        "T*(1000/p)**0.2854*exp((3.376/T - 0.00254)*r*(1 + 8.1e-4*r))",
        "T:275:303; p:700:1020; r:3:18; wind:0:20",
    ),
    "more-kept-47": Law.named(
        "G*(1 - exp(-z*sqrt(5.2e-5/K))*cos(z*sqrt(5.2e-5/K)))", "G:5:20; z:20:1500; K:2:15"
    ),
    "more-kept-48": Law.named("0.02885*U**2*tanh(0.01769*sqrt(F)/U)", "U:5:20; F:5e3:8e5"),
    "more-kept-49": Law.named(
        "0.11*f**2/(1 + f**2) + 44.0*f**2/(4100.0 + f**2)", "f:0.3:30; range:0.1:10"
    ),
    "more-kept-50": Law.named(
        "1/(1/(T - 55) - log(RH/100)/2840) + 55", "T:270:310; RH:15:95; p:950:1030"
    ),
    # Medicine and physiology: Severinghaus's saturation; the Framingham risk; a biologically
    # effective dose with incomplete repair; a nerve's sodium gate; Windkessel pressure
    "more-kept-51": Law.named("100/(1 + 23400.0/(p**3 + 150.0*p))", "p:10:100; pulse:50:110"),
    "more-kept-52": Law.named(
        "1 - exp(-4.513e-12*age**3.061*C**1.124*S**1.933/H**0.933)",
        "age:32:74; C:140:300; H:30:80; S:100:180; height:155:195",
    ),
    "more-kept-53": Law.named(
        "R*t*(1 + 4.348*R/a*(1 - (1 - exp(-0.46*t))/(0.46*t)))", "R:0.5:3; t:1:16; a:2:10"
    ),
    "more-kept-54": Law.named(
        "1/(1 + 40.0*exp(-(V + 65)/18)*(1 - exp(-(V + 40)/10))/(V + 40))", "V:-90:20; Na:120:160"
    ),
    "more-kept-55": Law.named(
        "Q*R + (P - Q*R)*exp(-t/(R*C))", "Q:200:450; R:0.7:1.5; P:60:95; t:0.02:0.32; C:0.9:2.2"
    ),
    # Ecology and biochemistry: Platt's photoinhibition; the Sharpe-Schoolfield rate;
    # a gene's chance of fixation; an enzyme's activity against pH; parasitoid attack
    "more-kept-56": Law.named(
        "P*(1 - exp(-a*I/P))*exp(-b*I/P)", "P:3:12; a:0.02:0.1; I:10:1800; b:5e-4:5e-3"
    ),
    "more-kept-57": Law.named(
        "r*exp(7543.0*(1/293.15 - 1/T))/(1 + exp(35000.0*(1/H - 1/T)))",
        "r:0.2:1; T:278:318; H:300:312; RH:40:90",
    ),
    "more-kept-58": Law.named(
        "(1 - exp(-4*N*s*p))/(1 - exp(-4*N*s))", "N:50:600; s:5e-4:0.008; p:0.02:0.5"
    ),
    "more-kept-59": Law.named(
        "V*S/((0.35 + S)*(1 + 10**(5.9 - pH) + 10**(pH - 8.2)))",
        "V:20:100; S:0.05:3; pH:4.5:9.5; salt:0.05:0.2",
    ),
    "more-kept-60": Law.named(
        "N*(1 - (1 + a*P/(k*(1 + 0.05*a*N)))**(-k))", "N:20:300; a:0.02:0.2; P:2:40; k:0.4:2.5"
    ),
    # Economics and finance: a mortgage's balance; the Corrado-Miller volatility;
    # a growing annuity; the logit share of a travel mode; the Basel maturity adjustment
    "more-kept-61": Law.named(
        "P*(1 - ((1 + r)**k - 1)/((1 + r)**n - 1))", "P:5e4:6e5; r:0.015:0.09; k:1:18; n:22:35"
    ),
    "more-kept-62": Law.named(
        "2.5066/(200 + d)/sqrt(t)*(C - d/2 + sqrt((C - d/2)**2 - d**2/pi))",
        "d:-5:4; t:0.25:1.5; C:7:16",
    ),
    "more-kept-63": Law.named(
        "C/(r - g)*(1 - ((1 + g)/(1 + r))**n)",
        "C:1e3:2e4; r:0.055:0.12; g:0:0.04; n:5:40; score:550:820",
    ),
    "more-kept-64": Law.named(
        "1/(1 + exp(0.045*a - 0.045*b - 0.6) + exp(0.4 + 0.045*a - 0.09*w))",
        "a:10:45; b:20:70; w:20:80",
    ),
    "more-kept-65": Law.named(
        "(1 + (M - 2.5)*(0.11852 - 0.05478*log(p))**2)/(1 - 1.5*(0.11852 - 0.05478*log(p))**2)",
        "M:1:5; p:5e-4:0.05; loan:1e5:5e6",
    ),
    # Energy, nuclear power and vehicles: a solar cell's fill factor; Shepherd's battery;
    # the binding energy of a nucleus; Bethe's stopping power; braking against drag
    "more-kept-66": Law.named(
        "(38.92*V/n - log(38.92*V/n + 0.72))/(38.92*V/n + 1)", "V:0.5:0.75; n:1:1.8; area:100:250"
    ),
    "more-kept-67": Law.named(
        "3.366 - 0.01*i - 0.0076*2.3*(q + i)/(2.3 - q) + 0.264*exp(-26.5*q)", "i:0.5:8; q:0.01:2"
    ),
    "more-kept-68": Law.named(
        "15.75 - 17.8/A**0.3333 - 0.711*Z**2/A**1.3333 - 23.7*(1 - 2*Z/A)**2", "A:90:130; Z:38:54"
    ),
    "more-kept-69": Law.named(
        "0.307*z/b**2*(log(1.022e6*b**2/(I*(1 - b**2))) - b**2)",
        "z:0.4:0.56; b:0.3:0.9; I:60:800; thickness:0.1:5",
    ),
    "more-kept-70": Law.named(
        "m/(1.225*A)*log(1 + 0.06244*A*v**2/(m*(mu + g)))",
        "m:900:2200; A:0.55:1.3; v:15:60; mu:0.25:0.9; g:-0.06:0.08",
    ),
}
