void model(short *a, unsigned char n)
{
    do
        a[n] ^= 3;
    while (n--);
}
