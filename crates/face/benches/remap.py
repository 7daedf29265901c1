"""Times OpenCV's one-thread bilinear remap of the square RGBA picture on standard input.

Prints the median milliseconds of processor time. Needs opencv-python-headless.
"""

import math
import statistics
import sys
import time

import cv2
import numpy as np


def main() -> None:
    cv2.setNumThreads(1)
    pixels = np.frombuffer(sys.stdin.buffer.read(), np.uint8)
    side = math.isqrt(len(pixels) // 4)
    picture = pixels.reshape(side, side, 4)
    y, x = np.mgrid[:side, :side].astype(np.float32)
    map_x, map_y = x + 3 * np.sin(y / 40), y + 3 * np.sin(x / 40)
    warped = np.empty_like(picture)
    times = []
    for _ in range(200):
        start = time.thread_time()
        cv2.remap(picture, map_x, map_y, cv2.INTER_LINEAR, warped, cv2.BORDER_REPLICATE)
        times.append(time.thread_time() - start)
    print(statistics.median(times) * 1000)


if __name__ == "__main__":
    main()
