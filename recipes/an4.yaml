# rnnsuite train speech --config recipes/an4.yaml --data an4
# CMU AN4 (Acero, 1993), with seven of its training speakers as dev.
app: speech
minutes: 10
seed: 0
