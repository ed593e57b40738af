# rnnsuite train caption --config recipes/flickr8k.yaml --data flickr8k
# Flickr8k (Hodosh et al., 2013), unzipped into one folder.
app: caption
minutes: 10
seed: 0
