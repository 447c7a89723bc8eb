"""What `find_root` needs beside the iteration: the equations, and the evidence for a root."""
