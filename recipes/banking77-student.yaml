# rnnsuite distill runs/teacher --config recipes/banking77-student.yaml --unlabelled banking77/train.csv --data banking77/ten-a-class.csv
# The teacher is banking77-encoder.yaml on ten-a-class.csv. The labels in train.csv are not read.
app: sentiment
seed: 0
