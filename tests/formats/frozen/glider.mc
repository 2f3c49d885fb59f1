[M2] (sparselife, 7 nodes)
#R B36/S23:T40,30
#G 1180591620717411303424
#N Glider
#O Richard K. Guy
#C Frozen.
$$$$$$.......*$
......**$
$$$$$$$*$
*$
4 0 1 0 2
4 3 0 4 0
5 0 0 5 6
