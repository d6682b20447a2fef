"""What is wrong with a data set: shortcuts, repeats, wrong labels and an unusual test set."""
