"""What a saved script asks in a real caller's place."""

from midcall.sandbox import samples

SAMPLES = {"customer_number": samples.CUSTOMER}
