"""The scheduler. Read cycle.py first, then any file in plugins/.

调度器。先读 cycle.py，再任选 plugins/ 里的一个文件。
"""
