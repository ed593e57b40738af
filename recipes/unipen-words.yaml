# rnnsuite train handwriting --config recipes/unipen-words.yaml --data unipen/words
# The words of UNIPEN Train-R01/V07 (Guyon et al., 1994), split by writer.
app: handwriting
minutes: 15
seed: 0
