14 templated_functions_MULTI_TIME
# Name Calls Subrs Excl Incl ProfileCalls # 
".TAU application" 1 13 372 92510 0 GROUP="TAU_UTILITY" 
"say "hello" twice" 1 0 1082 1082 0 GROUP="TAU_USER" 
"runs   of    blanks" 1 0 2069 2069 0 GROUP="TAU_USER" 
"  leading blanks" 1 0 3066 3066 0 GROUP="TAU_USER" 
"trailing blank " 1 0 4067 4067 0 GROUP="TAU_USER" 
"tab	here" 1 0 5066 5066 0 GROUP="TAU_USER" 
"back\slash 100% #1" 1 0 6066 6066 0 GROUP="TAU_USER" 
"größe" 1 0 7070 7070 0 GROUP="TAU_USER" 
"operator<<(std::ostream&, Vec<3> const&)" 1 0 8071 8071 0 GROUP="TAU_USER" 
"init [{mesh.c} {10,1}-{20,1}]" 1 0 9078 9078 0 GROUP="TAU_USER" 
"init [{field.c} {7,1}-{9,1}]" 1 0 10083 10083 0 GROUP="TAU_USER" 
"Loop: sweep [{sweep.f90} {31,3}-{44,8}]" 1 0 11138 11138 0 GROUP="TAU_USER" 
"looks like GROUP=X 1 2 3" 1 0 12148 12148 0 GROUP="TAU_USER" 
"Grid<Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, Cell<double, 3>, int>::apply()" 1 0 13134 13134 0 GROUP="TAU_USER" 
0 aggregates
2 userevents
# eventname numevents max min mean sumsqr
"size of "x"  (bytes)" 1 8 8 8 64
"alloc [{mesh.c} {12}]" 1 64 64 64 4096
