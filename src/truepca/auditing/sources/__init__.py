"""What an audit takes as true: the data, a matrix, or failing those the claim's own eigenvalues and loadings."""
