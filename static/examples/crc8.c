unsigned crc8(unsigned crc, unsigned byte) {
  crc ^= byte;
  for (int bit = 0; bit < 8; bit++)
    crc = (crc >> 1) ^ (0x8c & -(crc & 1));
  return crc;
}
