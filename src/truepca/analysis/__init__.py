"""What a fitted PCA means, and how sure that is. Each question has a file, and `overview` asks the usual ones."""
