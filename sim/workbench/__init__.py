"""The workbench: a Streamlit page over the public Python interface."""
