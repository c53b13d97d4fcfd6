6 templated_functions_MULTI_TIME
# Name Calls Subrs Excl Incl ProfileCalls # 
".TAU application" 1 1 196 19818 0 GROUP="TAU_UTILITY" 
"main() int (int, char **)" 1 3 11 19622 0 GROUP="TAU_DEFAULT" 
"fib() int (int)" 25 24 6702 6702 0 GROUP="TAU_USER" 
"even() bool (int)" 4 3 4274 10578 0 GROUP="TAU_USER1" 
"odd() bool (int)" 3 3 6304 9507 0 GROUP="TAU_USER1" 
"dive()  " 4 3 2331 2331 0 GROUP="TAU_USER2" 
0 aggregates
