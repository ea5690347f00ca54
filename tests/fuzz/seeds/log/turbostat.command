turbostat
10.5 sec
Core	Avg_MHz	PkgWatt
-	30	9.5
0	20	9.5
1	40
