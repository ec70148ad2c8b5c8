"""Finding out whether m1nd Lab helps: scripted scenarios, and blinded rounds of outside agents."""
