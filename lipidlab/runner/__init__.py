"""Parameters, execution, rendering and the command line. It knows no science."""
