# rnnsuite train dialogue --config recipes/dailydialog.yaml --data dailydialog
# DailyDialog (Li et al., 2017).
app: dialogue
epochs: 3
seed: 0
model:
  hidden_size: 128
loader:
  vocabulary_size: 2500
