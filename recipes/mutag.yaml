# python recipes/graphs.py recipes/mutag.yaml mutag
# MUTAG (Debnath et al., 1991), over ten folds.
app: graph
epochs: 30
seed: 0
batch_size: 16
learning_rate: 0.005
model:
  hidden_size: 32
  layers: 3
