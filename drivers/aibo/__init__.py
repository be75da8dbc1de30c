"""Sony Aibo ERS-7 under Tekkotsu 4.0, over Wi-Fi."""
