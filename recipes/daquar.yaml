# rnnsuite train vqa --config recipes/daquar.yaml --data daquar
# DAQUAR (Malinowski and Fritz, 2014), after recipes/prepare.py.
app: vqa
epochs: 15
seed: 0
average_weights: true
model:
  encoder: resnet50
  dropout: 0.35
  prior: 0.5
