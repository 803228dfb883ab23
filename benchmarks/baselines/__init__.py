"""What a user would write instead, for one bout alone. They are lean: each gives one figure, and builds no table."""
