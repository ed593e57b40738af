# rnnsuite train lm --config recipes/poems.yaml --data tang-poems
# 19,000 of the Complete Tang Poems, as digitised by the chinese-poetry project.
app: lm
epochs: 10
seed: 0
learning_rate: 0.006
weight_decay: 0.05
model:
  embedding_size: 160
  hidden_size: 320
loader:
  batch_steps: 2000
