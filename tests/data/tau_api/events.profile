5 templated_functions_MULTI_TIME
# Name Calls Subrs Excl Incl ProfileCalls # 
".TAU application" 1 1 220 2901 0 GROUP="TAU_UTILITY" 
"main" 1 2 42 2681 0 GROUP="TAU_USER" 
"assemble" 1 2 169 2006 0 GROUP="TAU_USER" 
"grab" 3 0 2466 2466 0 GROUP="TAU_USER" 
"factor" 1 1 4 633 0 GROUP="TAU_USER" 
0 aggregates
9 userevents
# eventname numevents max min mean sumsqr
"iterations" 10 100 1 38.5 25333
"drift" 10 -0.25 -2.5 -1.375 24.0625
"once" 1 123456.5 123456.5 123456.5 15241507392.25
"small" 2 5.678E-05 1.234E-05 3.456E-05 3.376244E-09
"size [{a.c} {1}]" 1 10 10 10 100
"size [{b.c} {2}]" 2 60 20 40 4000
"buffer bytes" 3 65536 100 21978.66666666667 4295067296
"buffer bytes : main => assemble => grab" 2 300 100 200 100000
"buffer bytes : main => factor => grab" 1 65536 65536 65536 4294967296
