6 templated_functions_MULTI_TIME
# Name Calls Subrs Excl Incl ProfileCalls # 
".TAU application" 1 1 217 10142 0 GROUP="TAU_UTILITY" 
"demo" 1 3 26 9925 0 GROUP="TAU_DEFAULT" 
"cycle[0]" 1 1 5 2825 0 GROUP="" 
"smooth" 3 0 9888 9888 0 GROUP="TAU_DEFAULT" 
"cycle[1]" 1 1 3 5528 0 GROUP="" 
"padded        " 1 1 3 1546 0 GROUP="TAU_USER" 
0 aggregates
1 userevents
# eventname numevents max min mean sumsqr
"points" 3 2000000 500000 1166666.666666667 5250000000000
