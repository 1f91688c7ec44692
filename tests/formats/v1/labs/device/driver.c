#define VALUE (*(volatile unsigned char *)0x8000)

unsigned char invert(unsigned char x)
{
    VALUE = x;
    return VALUE;
}
