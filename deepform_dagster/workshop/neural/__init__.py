"""The neural models. Importing one loads no framework: TensorFlow does not survive a fork."""
