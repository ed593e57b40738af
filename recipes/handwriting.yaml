# python recipes/lettering.py CORPORA prepared/lettering
# rnnsuite train handwriting --config recipes/handwriting.yaml --data prepared/lettering
# The shipped model: UNIPEN Train-R01/V07 (Guyon et al., 1994), split by writer.
app: handwriting
epochs: 12
seed: 0
learning_rate: 0.005
model:
  window_size: 128
  hidden_size: 224
  style_size: 24
  reader_size: 112
loader:
  batch_steps: 4000
trainer:
  # The last epoch is kept. The likelihood of other writers' ink soon stops rising, and says little of legibility.
  check_val_every_n_epoch: 12
