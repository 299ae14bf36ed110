# Makes any Debian tree a guest that boots and lets the tests in.
echo guest >/etc/hostname
printf '127.0.0.1 localhost guest registry.test\n' >/etc/hosts
# Nothing listens there, so that looking up an outside name fails at once.
echo 'nameserver 10.0.2.15' >/etc/resolv.conf
echo '/dev/vda / ext4 defaults 0 0' >/etc/fstab
systemctl enable systemd-networkd ssh
systemctl mask systemd-networkd-wait-online apt-daily.timer apt-daily-upgrade.timer serial-getty@ttyS0
rm -f /usr/sbin/policy-rc.d
