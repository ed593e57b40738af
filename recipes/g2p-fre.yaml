# rnnsuite train translate --config recipes/g2p-fre.yaml --data g2p/fre
# French spelling to sound, from SIGMORPHON 2020 (Gorman et al., 2020).
app: translate
minutes: 5
seed: 0
