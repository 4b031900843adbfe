# The second experiment of Sanromà, Serratosa and Alquézar: noise on the positions, up to their own variance.
#   grx run noise plot=noise.svg out=noise.csv     (add pairs=FILE for your own data)
matcher: [procrustes-cliques, cliques]
corruption: [0.5, 0.7, 0.9]
noise: [0, 0.05, 0.1, 0.17, 0.25, 0.5, 0.75, 1]
repeats: 3
