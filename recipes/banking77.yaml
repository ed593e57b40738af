# rnnsuite train sentiment --config recipes/banking77.yaml --data banking77
# BANKING77 (Casanueva et al., 2020): questions to a bank, with 77 intents. This recipe also serves for
# banking77/ten-a-class.csv, under `train` and under `finetune sentiment`.
app: sentiment
seed: 0
