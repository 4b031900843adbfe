# The first experiment of Sanromà, Serratosa and Alquézar: recovery from a corrupted first matching.
#   grx run corruption plot=corruption.svg out=corruption.csv     (add pairs=FILE for your own data)
matcher: [procrustes-cliques, cliques, em-svd, graduated-assignment]
corruption: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
repeats: 3
