// Calls OpenCV, and knows nothing of Tarry.
#if __has_include(<opencv2/imgproc.hpp>) // the linters run without it
#include <cstdio>
#include <opencv2/imgproc.hpp>

int main()
{
    cv::setNumThreads(3);
    cv::Mat image(1024, 1024, CV_8UC3, cv::Scalar(10, 20, 30)), gray, blurred;
    for (int i = 0; i < 5; i++)
        cv::cvtColor(image, gray, cv::COLOR_BGR2GRAY);
    for (int i = 0; i < 7; i++)
        cv::GaussianBlur(gray, blurred, cv::Size(9, 9), 2);
    std::printf("%.0f\n", cv::sum(blurred)[0]);
}
#endif
