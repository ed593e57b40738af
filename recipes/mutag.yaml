# python recipes/graphs.py recipes/mutag.yaml mutag
# MUTAG (Debnath et al., 1991), over ten folds. Dev is too small to choose an epoch by, so the last is kept.
app: graph
epochs: 100
seed: 0
batch_size: 32
learning_rate: 0.005
model:
  hidden_size: 32
  layers: 3
  dropout: 0
trainer:
  check_val_every_n_epoch: 100
