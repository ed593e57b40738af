# rnnsuite train forecast --config recipes/etth1.yaml --data etth1
# ETTh1 (Zhou et al., 2021), after recipes/prepare.py. For a network alone, add --model.share 1 and --model.cell.
app: forecast
epochs: 5
seed: 0
learning_rate: 0.001
model:
  horizon: 96
  lookback: 336
