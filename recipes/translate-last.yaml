# python recipes/pretrained/particulars.py prepared/german prepared/particulars
# rnnsuite finetune runs/translate --config recipes/translate-last.yaml --data prepared/particulars
# The shipped model's last epoch, after translate.yaml.
app: translate
source: de
target: en
epochs: 1
seed: 0
batch_size: 128
learning_rate: 0.0007
weight_decay: 0.05
average_weights: true
loader:
  swap_names: 0.5
  # As few as can be, so that no subword is added.
  vocabulary_size: 1
