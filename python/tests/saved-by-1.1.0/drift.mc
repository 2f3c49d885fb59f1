[M2] (sparselife, 6 nodes)
#R Drift
#G 3
#N Pair
#@ @RULE Drift
#@ @TABLE
#@ n_states:3
#@ neighborhood:oneDimensional
#@ var a={0,1,2}
#@ var b=a
#@ var c=a
#@ a,b,c,b
1 0 0 0 1
1 0 0 2 0
2 0 0 0 1
2 0 0 2 0
3 0 0 3 4
4 0 5 0 0
