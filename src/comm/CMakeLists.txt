evowatt_module(comm PUBLIC evowatt_base PRIVATE MPI::MPI_C threads)
