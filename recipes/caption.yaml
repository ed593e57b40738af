# rnnsuite train caption --config recipes/caption.yaml --data coco-flickr
# The shipped model: 9,200 photographs of COCO (Lin et al., 2014) and Flickr8k (Hodosh et al., 2013), after recipes/prepare.py.
app: caption
epochs: 8
seed: 0
weight_decay: 0.05
average_weights: true
model:
  encoder: resnet50
  dropout: 0.25
  word_dropout: 0.1
  no_repeats: true
loader:
  vocabulary_size: 4000
