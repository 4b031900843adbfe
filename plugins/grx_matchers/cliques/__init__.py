"""`cliques` and `procrustes-cliques`: discrete relaxation over the cliques of two graphs.

G. Sanromà, F. Serratosa and R. Alquézar, "Improving the matching of graphs generated from shapes by the use
of Procrustes distances into a clique-based MAP formulation", which builds on R. C. Wilson and E. R. Hancock,
"Structural matching by discrete relaxation". Equation numbers are those of the first.
"""
