"""What a fitted PCA means, and how sure that is. A file per topic; none of them prints."""
