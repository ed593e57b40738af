# python recipes/graphs.py recipes/cora-gat.yaml cora
# Cora (McCallum et al., 2000), with the Planetoid split of 140, 500 and 1,000 papers.
app: graph
epochs: 200
seed: 0
learning_rate: 0.02
model:
  kind: gat
  dropout: 0.7
  penalty: 0.0002
trainer:
  check_val_every_n_epoch: 5
