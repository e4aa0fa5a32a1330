takes-each-hosts-first-free-slot-for-all-four:
  - file: solve.py
    old: "        booked |= slots\n"
    new: "        booked |= dict.fromkeys(meetings, min(offer))\n        slots = dict.fromkeys(meetings)\n"
