"""Rules for references: to missing resources or with wrong arguments. Also finds unused things."""
