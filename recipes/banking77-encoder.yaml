# rnnsuite train sentiment --config recipes/banking77-encoder.yaml --data banking77
# BANKING77 (Casanueva et al., 2020) on a frozen encoder. This recipe also serves for banking77/ten-a-class.csv.
app: sentiment
seed: 0
model:
  encoder: english
