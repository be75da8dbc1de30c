"""Any robot or microcontroller, by a small msgpack protocol over UDP or serial."""
