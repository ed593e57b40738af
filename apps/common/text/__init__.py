"""What the apps that embed text share, such as pretrained vectors."""
