# python recipes/graphs.py recipes/cora-gcn.yaml cora
# Cora (McCallum et al., 2000), with the Planetoid split of 140, 500 and 1,000 papers.
app: graph
epochs: 200
seed: 0
learning_rate: 0.02
model:
  kind: gcn
  dropout: 0.8
  penalty: 0.0005
trainer:
  check_val_every_n_epoch: 5
